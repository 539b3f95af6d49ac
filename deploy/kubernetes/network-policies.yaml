# Temporal has no authentication of its own. This lets in only Stoker's pods, and only to the frontend's port. A policy
# cannot tell a sandbox from the worker whose pod it is in, so engine/firewall.sh closes that one port to sandboxes.
# The label is the one that Temporal's Helm chart gives, and the chart must be installed in this namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: temporal
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: temporal}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: temporal}}}]
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: stoker}}}]
      ports: [{port: 7233}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stoker-worker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: worker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: api}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
      ports: [{port: 7865}]
