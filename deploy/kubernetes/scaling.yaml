apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fenlei
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: fenlei}
  minReplicaCount: 2
  # The input topic's partitions. Further workers would have none.
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Pods, value: 1, periodSeconds: 120}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: set-by-kustomization
        consumerGroup: set-by-kustomization
        topic: news.documents
        # For each replica: a few seconds of articles, and well above what is in flight.
        lagThreshold: "50000"
        offsetResetPolicy: earliest
    # Workers that keep up have no lag, so lag alone would take them away until they fall behind again.
    - type: cpu
      metricType: Utilization
      metadata: {value: "70"}
