# For Helm 4: helm plugin install kustomize-plugin/helm
apiVersion: v1
type: postrenderer/v1
name: prunelint
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: prunelint
      args: [post-render]
