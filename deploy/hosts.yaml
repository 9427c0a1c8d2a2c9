# A Ray cluster on your own hosts. Each needs ssh, rsync and the same Python, 3.11 or later.
# Fill in the addresses and the login, then follow docs/clusters.md.
cluster_name: bn-islands

provider:
  type: local
  head_ip: 192.0.2.1
  worker_ips: [192.0.2.2]

auth:
  ssh_user: ubuntu
  ssh_private_key: ~/.ssh/id_ed25519

file_mounts:
  ~/bn-islands/dist: dist

setup_commands:
  - test -d ~/bn-islands/venv || python3 -m venv ~/bn-islands/venv
  # A worker may be set up long after the head, and Ray refuses it unless its Ray is the same.
  - ~/bn-islands/venv/bin/python -m pip install -q ~/bn-islands/dist/*.whl ray==2.61.0
  # A rebuilt wheel may have the same version number.
  - ~/bn-islands/venv/bin/python -m pip install -q --force-reinstall --no-deps ~/bn-islands/dist/*.whl
  - grep -qs bn-islands/venv ~/.bashrc || echo 'export PATH=~/bn-islands/venv/bin:$PATH' >> ~/.bashrc

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
