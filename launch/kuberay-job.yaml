# kubectl create secret generic ebench-keys --from-env-file=keys.env   (provider keys, AWS keys, AWS_REGION)
# kubectl apply -f launch/kuberay-job.yaml                             (KubeRay 1.6 or later)
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ebench
spec:
  entrypoint: ebench run +sweep=all out=s3://BUCKET/all
  # A retry gets a new cluster and resumes the run from the bucket.
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: &image REGISTRY/ebench:TAG
              # Not in runtimeEnvYAML, which the dashboard shows. The launcher hands keys to its workers.
              envFrom:
                - secretRef:
                    name: ebench-keys
              resources:
                limits: {cpu: "4", memory: 8Gi}
    workerGroupSpecs:
      - groupName: workers
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                # To serve models here, add nvidia.com/gpu.
                resources:
                  limits: {cpu: "8", memory: 16Gi}
