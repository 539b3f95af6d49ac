# PostgreSQL, Temporal, a bucket and the Secret `stoker` are yours to provide. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stoker
resources: [../engine, api.yaml, workers.yaml, network-policies.yaml]
images:
  - {name: stoker, newName: registry.example.com/stoker, newTag: 0.1.0}
configMapGenerator:
  - name: stoker
    envs: [settings.env]
  - name: stoker-worker
    files: [worker.sh]
# A worker's pod outlives many an `apply`, and must still find what it was made with.
generatorOptions: {disableNameSuffixHash: true}
