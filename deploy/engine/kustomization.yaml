apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: stoker-engine
    files: [start.sh, firewall.sh]
    options: {disableNameSuffixHash: true}
