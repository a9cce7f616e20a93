# ray up launch/ray-cluster.yaml
# ray exec --tmux launch/ray-cluster.yaml 'ebench run +sweep=all cluster=auto out=s3://BUCKET/all'
# ray down launch/ray-cluster.yaml
cluster_name: ebench
max_workers: 4
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
auth:
  ssh_user: ubuntu

docker:
  image: REGISTRY/ebench:TAG
  container_name: ebench
  # ebench uses the instance's role for S3 only when told to.
  run_options: [--user=0, --env=AWS_EC2_METADATA_DISABLED=false]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
  worker:
    min_workers: 1
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c6i.2xlarge
      InstanceMarketOptions: {MarketType: spot}

# The image has everything else. Ray's default commands would install a Ray of their own.
setup_commands: []
head_setup_commands:
  - pip install boto3 && apt-get update && apt-get install -y rsync tmux
