# A connection to this one stays with one replica.
apiVersion: v1
kind: Service
metadata:
  name: rnnserve
spec:
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 8080, targetPort: http}
---
# This name resolves to every ready replica, and a round-robin client calls them in turn.
apiVersion: v1
kind: Service
metadata:
  name: rnnserve-headless
spec:
  clusterIP: None
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: admin, port: 9464, targetPort: admin}
