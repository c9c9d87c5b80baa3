clusters:
- name: a
  cluster: &cluster
    server: https://[fd00::1]:6443
    insecure-skip-tls-verify: yes
    extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: x}}]
- name: b
  cluster: {<<: *cluster, proxy-url: "socks5://me:p%40ss@proxy.example", disable-compression: true}
contexts:
- {name: a, context: {cluster: a, user: exec}}
- {name: b, context: {cluster: b, user: oidc}}
users:
- name: exec
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1
      command: ./login
      args: [token]
      env: [{name: A, value: b}]
      interactiveMode: Never
- name: oidc
  user:
    auth-provider:
      name: oidc
      config: {idp-issuer-url: i, client-id: c, id-token: e30.eyJleHAiOjk5OTk5OTk5OTl9.c2ln}
