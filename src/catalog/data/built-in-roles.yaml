# The roles and bindings that the API server makes for itself, which a check of files assumes.
# The rules of 1.30 to 1.34 were read from API servers of those releases, with default gates. Later
# and gated rules rest on Kubernetes' plugin/pkg/auth/authorizer/rbac/bootstrappolicy.
# tests/e2e/test_built_in_roles.py holds them to the server that the tests run.
apiVersion: drarbac/v1
kind: Catalog
builtIn:
  oldest: 1.30
  newest: 1.37

  # Only those through which a checked account may hold a resource. Each has its role's name.
  bindings:
  - {name: "system:basic-user", group: "system:authenticated"}
  - {name: "system::leader-locking-kube-scheduler", namespace: kube-system,
    serviceAccount: kube-scheduler}

  roles:
  - name: cluster-admin
    rules: [{name: all, resources: ["*.*"], verbs: ["*"]}]
  - name: system:auth-delegator
    rules:
    - &reviews {name: reviews, verbs: [create],
      resources: [tokenreviews.authentication.k8s.io, subjectaccessreviews.authorization.k8s.io]}
  - name: system:basic-user
    rules:
    - name: reviews
      resources: [selfsubjectaccessreviews.authorization.k8s.io,
        selfsubjectrulesreviews.authorization.k8s.io, selfsubjectreviews.authentication.k8s.io]
      verbs: [create]
  - name: system:monitoring
    rules: [{name: kubelets, from: 1.34, resources: [nodes/metrics], verbs: [get]}]
  - name: extension-apiserver-authentication-reader
    namespace: kube-system
    rules:
    - {name: authorities, resources: [configmaps], verbs: &read [get, list, watch],
      resourceName: extension-apiserver-authentication}

  - name: system:kube-scheduler
    rules:
    - name: caches
      resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes,
        replicationcontrollers, services, statefulsets.apps, replicasets.apps,
        replicasets.extensions, poddisruptionbudgets.policy, csidrivers.storage.k8s.io,
        csinodes.storage.k8s.io, csistoragecapacities.storage.k8s.io]
      verbs: *read
    - {name: attachments, from: 1.32, resources: [volumeattachments.storage.k8s.io], verbs: *read}
    - {name: pods, resources: [pods], verbs: [get, list, watch, delete]}
    - {name: binding, resources: [bindings, pods/binding], verbs: [create]}
    - {name: pod-status, resources: [pods/status], verbs: [update, patch]}
    - {name: pod-finalizers, from: 1.34, gatedFrom: 1.30, resources: [pods/finalizers],
      verbs: [update]}
    - {name: events, resources: [events, events.events.k8s.io], verbs: [create, update, patch]}
    - *reviews
    - {name: lease-creation, resources: &leases [leases.coordination.k8s.io], verbs: [create]}
    - {name: lease, resources: *leases, verbs: [get, update], resourceName: kube-scheduler}
    - {name: lease-watch, from: 1.31, resources: *leases, verbs: [list, watch],
      resourceName: kube-scheduler}
    - {name: lease-candidates, from: 1.31, resources: [leasecandidates.coordination.k8s.io],
      verbs: &all [get, list, watch, create, update, patch, delete, deletecollection]}
    - {name: classes, from: 1.34, gatedFrom: 1.31, resources: [deviceclasses.resource.k8s.io],
      verbs: *read}
    - {name: slices, from: 1.34, gatedFrom: 1.30, resources: [resourceslices.resource.k8s.io],
      verbs: *read}
    - {name: claims, from: 1.34, gatedFrom: 1.30, verbs: &change [get, list, watch, update, patch],
      resources: [resourceclaims.resource.k8s.io, resourceclaims.resource.k8s.io/status]}
    - {name: own-claims, from: 1.36, gatedFrom: 1.34, resources: [resourceclaims.resource.k8s.io],
      verbs: [create, delete]}
    - {name: claim-binding, from: 1.36, resources: [resourceclaims.resource.k8s.io/binding],
      verbs: [update, patch]}
    - {name: taint-rules, from: 1.37, gatedFrom: 1.33,
      resources: [devicetaintrules.resource.k8s.io], verbs: *read}
    - {name: workloads, gatedFrom: 1.35, resources: [workloads.scheduling.k8s.io], verbs: *read}
    - {name: pod-groups, gatedFrom: 1.36, resources: [podgroups.scheduling.k8s.io], verbs: *read}
    - {name: pod-group-status, gatedFrom: 1.36, resources: [podgroups.scheduling.k8s.io/status],
      verbs: [update, patch]}
  - name: system:volume-scheduler
    rules:
    - {name: volumes, resources: [persistentvolumeclaims, persistentvolumes], verbs: *change}
    - {name: classes, resources: [storageclasses.storage.k8s.io], verbs: *read}
  - name: system::leader-locking-kube-scheduler
    namespace: kube-system
    rules:
    - {name: watch, resources: [configmaps], verbs: [watch]}
    - {name: lock, resources: [configmaps], verbs: [get, update], resourceName: kube-scheduler}
    - {name: leases, from: 1.31, verbs: [get, list, watch, create, update],
      resources: [leases.coordination.k8s.io, leasecandidates.coordination.k8s.io]}

  # These three cover only URLs that are no resource.
  - name: system:discovery
  - name: system:public-info-viewer
  - name: system:service-account-issuer-discovery

  # Any add-on may extend these, so they prove a grant but never its absence. They have only the
  # rules that a checked component may ask for.
  - {name: view, aggregates: view, partOf: edit}
  - {name: edit, aggregates: edit, partOf: admin}
  - {name: admin, aggregates: admin}
  - name: system:aggregate-to-view
    partOf: view
    rules:
    - name: reads
      resources: [configmaps, endpoints, events, limitranges, namespaces, persistentvolumeclaims,
        pods, replicationcontrollers, resourcequotas, services, daemonsets.apps, deployments.apps,
        replicasets.apps, statefulsets.apps, cronjobs.batch, jobs.batch, poddisruptionbudgets.policy]
      verbs: *read
    - {name: claims, from: 1.34, verbs: *read,
      resources: &claims [resourceclaims.resource.k8s.io, resourceclaimtemplates.resource.k8s.io]}
  - name: system:aggregate-to-edit
    partOf: edit
    rules:
    - {name: writes, resources: [configmaps, events, pods],
      verbs: &write [create, update, patch, delete, deletecollection]}
    - {name: evictions, resources: [pods/eviction], verbs: [create]}
    - {name: leases, resources: *leases, verbs: *all}
    - {name: claims, from: 1.34, resources: *claims, verbs: *write}
  - {name: "system:aggregate-to-admin", partOf: admin}
