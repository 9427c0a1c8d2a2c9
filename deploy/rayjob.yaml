# One search on a cluster of its own, for KubeRay 1.6 or later. Push the image of the Dockerfile,
# and put the table on a volume claim named bn-islands-data. See docs/clusters.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: bn-islands
spec:
  # A retry finds the folder, and continues from its last checkpoint.
  entrypoint: >-
    sh -c 'if test -e /data/run/resume/settings.json; then islands resume /data/run;
    else islands learn /data/table.csv --islands 8 --time-limit 3600 --out /data/run; fi'
  backoffLimit: 2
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
          securityContext:
            fsGroup: 1000
          containers:
            - name: ray-head
              image: bn-islands:0.4.0
              resources:
                limits: {cpu: "2", memory: 4Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: bn-islands-data}
    workerGroupSpecs:
      - groupName: islands
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: bn-islands:0.4.0
                resources:
                  limits: {cpu: "4", memory: 4Gi}
