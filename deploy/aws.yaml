# A Ray cluster on AWS: a small head that stays, and spot workers that may be taken away.
# Launching it needs boto3 and AWS credentials. See docs/clusters.md.
cluster_name: bn-islands
max_workers: 4

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # it holds the coordinators and the job store, and no islands
    node_config:
      InstanceType: m6i.large
  worker:
    min_workers: 2
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c6i.4xlarge
      InstanceMarketOptions: {MarketType: spot}

file_mounts:
  ~/bn-islands/dist: dist

setup_commands:
  # The image's own Python may be too old, so uv brings one.
  - python3 -m pip install -q uv
  - test -d ~/bn-islands/venv || python3 -m uv venv --python 3.11 ~/bn-islands/venv
  - python3 -m uv pip install --python ~/bn-islands/venv --reinstall-package bn-islands ~/bn-islands/dist/*.whl boto3 pip uv
  - grep -qs bn-islands/venv ~/.bashrc || echo 'export PATH=~/bn-islands/venv/bin:$PATH' >> ~/.bashrc

head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
