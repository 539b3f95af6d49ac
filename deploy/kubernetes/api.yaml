apiVersion: apps/v1
kind: Deployment
metadata:
  name: stoker-api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: api}
    spec:
      # Their variables would begin with STOKER_, like the settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: api
          image: stoker
          args: [stoker, api]
          envFrom:
            - configMapRef: {name: stoker}
            - secretRef: {name: stoker}
          env:
            # For the `stoker` command inside the container.
            - {name: STOKER_TOKEN, valueFrom: {secretKeyRef: {name: stoker, key: STOKER_ADMIN_TOKEN}}}
          ports: [{name: http, containerPort: 7865}]
          # A start may migrate the database first.
          startupProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 2, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /livez, port: http}, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5, periodSeconds: 5}
          lifecycle:
            # Until the Service has stopped sending it requests.
            preStop: {exec: {command: [sleep, "5"]}}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: home, mountPath: /var/lib/stoker}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # An API's home is only a cache.
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: stoker-api
spec:
  selector: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: api}
  ports: [{name: http, port: 7865, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stoker-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: api}
