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
      # EC2 looks up Canonical's current Ubuntu 24.04 for the region. Ray's own default is too old.
      ImageId: &ubuntu resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      BlockDeviceMappings: &disk [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 40}}]
  worker:
    min_workers: 2
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c6i.4xlarge
      ImageId: *ubuntu
      BlockDeviceMappings: *disk
      InstanceMarketOptions: {MarketType: spot}

file_mounts:
  ~/bn-islands/dist: dist

setup_commands:
  # A worker may come weeks after the head, and Ray refuses it unless its Ray and Python are the same.
  - cloud-init status --wait || true
  - sudo apt-get update -q && sudo apt-get install -y -q python3-venv
  - test -d ~/bn-islands/venv || python3 -m venv ~/bn-islands/venv
  - ~/bn-islands/venv/bin/python -m pip install -q ~/bn-islands/dist/*.whl ray==2.61.0 boto3
  # A rebuilt wheel may have the same version number.
  - ~/bn-islands/venv/bin/python -m pip install -q --force-reinstall --no-deps ~/bn-islands/dist/*.whl
  - grep -qs bn-islands/venv ~/.bashrc || echo 'export PATH=~/bn-islands/venv/bin:$PATH' >> ~/.bashrc

head_start_ray_commands:
  - ray stop
  # The head launches the workers, and its role may not look images up. So they get the head's own.
  - >-
    image=$(cloud-init query ds.meta_data.ami_id) &&
    sed -i -E "s|resolve:ssm:[[:alnum:]/._-]+|$image|g" ~/ray_bootstrap_config.yaml
  - ulimit -n 65536; ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
