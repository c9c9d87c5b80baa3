apiVersion: v1
kind: Config
current-context: a
clusters:
- name: a
  cluster:
    server: https://10.0.0.1:6443/prefix/
    tls-server-name: api.internal
    certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCkFBQUEKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
contexts:
- {name: a, context: {cluster: a, user: a, namespace: team}}
users:
- name: a
  user:
    client-certificate-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCkFBQUEKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    client-key-data: a2V5
    as: bob
    as-uid: "1"
    as-groups: [one, two]
    as-user-extra: {a/b: [c]}
