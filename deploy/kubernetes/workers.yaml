apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stoker-worker
spec:
  replicas: 2
  serviceName: stoker-workers
  podManagementPolicy: Parallel
  # A pod's agents end with it, so no `apply` replaces one.
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: worker}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # How long a drain may wait for turns to end.
      terminationGracePeriodSeconds: 3600
      initContainers:
        # A sidecar: it starts before the worker, ends after it, and keeps the agents when the worker restarts.
        - name: engine
          image: docker:29-dind
          restartPolicy: Always
          command: [sh, /etc/stoker-engine/start.sh]
          env:
            - {name: DOCKER_HOST, value: "unix:///run/engine/docker.sock"}
            - {name: SANDBOX_ALLOWED_NETWORKS, value: ""}
            - {name: SANDBOX_DENIED_NETWORKS, value: ""}
          startupProbe: {exec: {command: [docker, version]}, periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 90}
          resources:
            # For the sandboxes, each of which may take 4 GB.
            requests: {cpu: "4", memory: 16Gi}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: home, mountPath: /var/lib/stoker}
            - {name: socket, mountPath: /run/engine}
            - {name: docker, mountPath: /var/lib/docker}
            - {name: engine-scripts, mountPath: /etc/stoker-engine}
      containers:
        - name: worker
          image: stoker
          args: [sh, /etc/stoker-worker/worker.sh, run]
          envFrom:
            - configMapRef: {name: stoker}
            - secretRef: {name: stoker}
          env:
            - {name: DOCKER_HOST, value: "unix:///run/engine/docker.sock"}
            - {name: STOKER_WORKER_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: STOKER_WORKER_URL, value: "http://$(STOKER_WORKER_NAME).stoker-workers:7865"}
            - {name: STOKER_TOKEN, valueFrom: {secretKeyRef: {name: stoker, key: STOKER_ADMIN_TOKEN}}}
          ports: [{name: http, containerPort: 7865}]
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 300
            terminationGracePeriodSeconds: 10
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
            terminationGracePeriodSeconds: 10
          readinessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 6}
          lifecycle:
            preStop: {exec: {command: [sh, /etc/stoker-worker/worker.sh, drain]}}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: home, mountPath: /var/lib/stoker}
            - {name: socket, mountPath: /run/engine}
            - {name: tmp, mountPath: /tmp}
            - {name: worker-script, mountPath: /etc/stoker-worker}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: engine-scripts, configMap: {name: stoker-engine}}
        - {name: worker-script, configMap: {name: stoker-worker}}
  volumeClaimTemplates:
    # It holds the worker's id and its sandboxes' files.
    - metadata: {name: home}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}
    - metadata: {name: docker}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}
---
apiVersion: v1
kind: Service
metadata:
  name: stoker-workers
spec:
  clusterIP: None
  # A task's files and terminal are still wanted while Temporal is down, and during a drain.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: worker}
  ports: [{name: http, port: 7865, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stoker-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: stoker, app.kubernetes.io/component: worker}
