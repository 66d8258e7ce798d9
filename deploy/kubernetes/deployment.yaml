apiVersion: apps/v1
kind: Deployment
metadata:
  name: rnnserve
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # A Service named rnnserve would otherwise put RNNSERVE_* variables into the container.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rnnserve}
      containers:
        - name: rnnserve
          image: rnnserve
          env:
            # For the endpoint's removal to reach the callers.
            - {name: RNNSERVE_DRAIN_SECONDS, value: "10"}
            - {name: RNNSERVE_GRACE_SECONDS, value: "25"}
            # A caller looks for new replicas when a connection ends.
            - {name: RNNSERVE_MAX_CONNECTION_SECONDS, value: "60"}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 30
          # One worker uses one core. A CPU limit would only add throttling.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: encoder, mountPath: /var/lib/rnnserve}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: encoder, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
