# From the top of the checkout: docker build -f deploy/Dockerfile -t bn-islands .
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /source/
COPY driver /source/driver
COPY islands /source/islands
COPY scoring /source/scoring
RUN pip install --no-cache-dir /source ray==2.61.0 && rm -r /source && useradd --create-home --uid 1000 islands

USER 1000
WORKDIR /home/islands
# A node whose processor is of another kind than the builder's compiles again.
RUN islands compile
CMD ["islands", "--help"]
