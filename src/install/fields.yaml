# The fields of each kind of reference, as dotted paths. A path covers all that is below it, and
# passes through lists. A field that is on no list is not understood, and where it may lead to a
# checked component the verdict is unknown.
#   understood  the reader of that kind acts on it
#   harmless    it does not change which objects are applied, or where
# Every object may also have apiVersion, kind, metadata and status, and the record that SOPS keeps.

Kustomization.kustomize.toolkit.fluxcd.io:
  understood: [spec.sourceRef, spec.path, spec.patches.patch, spec.patches.target, spec.components,
    spec.ignoreMissingComponents, spec.images.name, spec.images.newName, spec.images.newTag,
    spec.images.digest, spec.namePrefix, spec.nameSuffix, spec.commonMetadata.labels,
    spec.commonMetadata.annotations, spec.postBuild.substitute, spec.postBuild.substituteFrom.kind,
    spec.postBuild.substituteFrom.name, spec.postBuild.substituteFrom.optional,
    spec.postBuild.substituteStrategy, spec.targetNamespace, spec.kubeConfig, spec.decryption,
    spec.suspend, spec.ignore]
  harmless: [spec.interval, spec.retryInterval, spec.timeout, spec.wait, spec.healthChecks,
    spec.healthCheckExprs, spec.prune, spec.deletionPolicy, spec.force, spec.dependsOn,
    spec.serviceAccountName, spec.buildMetadata, spec.validation]

HelmRelease.helm.toolkit.fluxcd.io:
  understood: [spec.chart.spec, spec.chartRef.kind, spec.chartRef.name, spec.chartRef.namespace,
    spec.values, spec.valuesFrom.kind, spec.valuesFrom.name, spec.valuesFrom.valuesKey,
    spec.valuesFrom.targetPath, spec.valuesFrom.optional, spec.valuesFrom.literal,
    spec.releaseName, spec.postRenderers.kustomize.patches.patch,
    spec.postRenderers.kustomize.patches.target, spec.postRenderers.kustomize.images,
    spec.commonMetadata.labels, spec.commonMetadata.annotations, spec.install.disableHooks,
    spec.upgrade.preserveValues, spec.postRenderStrategy, spec.targetNamespace, spec.kubeConfig,
    spec.suspend]
  harmless: [spec.interval, spec.timeout, spec.maxHistory, spec.persistentClient,
    spec.storageNamespace, spec.driftDetection, spec.waitStrategy, spec.healthCheckExprs,
    spec.rollback, spec.uninstall, spec.test, spec.dependsOn, spec.serviceAccountName,
    spec.chart.metadata, spec.chartRef.apiVersion,
    spec.install.timeout, spec.install.strategy, spec.install.remediation, spec.install.replace,
    spec.install.serverSideApply, spec.install.disableWait, spec.install.disableWaitForJobs,
    spec.install.disableTakeOwnership, spec.install.disableOpenAPIValidation,
    spec.install.disableSchemaValidation, spec.install.crds, spec.install.skipCRDs,
    spec.install.createNamespace,
    spec.upgrade.timeout, spec.upgrade.strategy, spec.upgrade.remediation, spec.upgrade.force,
    spec.upgrade.cleanupOnFail, spec.upgrade.serverSideApply, spec.upgrade.disableWait,
    spec.upgrade.disableWaitForJobs, spec.upgrade.disableTakeOwnership,
    spec.upgrade.disableOpenAPIValidation, spec.upgrade.disableSchemaValidation,
    spec.upgrade.chartNameChangeStrategy, spec.upgrade.crds, spec.upgrade.disableHooks]

# The spec of a HelmChart, and chart.spec of a HelmRelease.
HelmChartSpec:
  understood: [chart, version, sourceRef, valuesFiles, ignoreMissingValuesFiles]
  harmless: [interval, verify, reconcileStrategy, suspend]

HelmChart.source.toolkit.fluxcd.io:
  understood: [spec]

GitRepository.source.toolkit.fluxcd.io:
  understood: [spec.url, spec.ref.branch, spec.ref.tag, spec.ref.semver, spec.ref.name,
    spec.ref.commit, spec.ignore, spec.sparseCheckout]
  harmless: [spec.interval, spec.timeout, spec.provider, spec.secretRef, spec.proxySecretRef,
    spec.serviceAccountName, spec.accessFrom, spec.verify, spec.suspend, spec.recurseSubmodules,
    spec.gitImplementation]

HelmRepository.source.toolkit.fluxcd.io:
  understood: [spec.url, spec.type, spec.insecure]
  harmless: [spec.interval, spec.timeout, spec.provider, spec.secretRef, spec.certSecretRef,
    spec.passCredentials, spec.accessFrom, spec.suspend]

OCIRepository.source.toolkit.fluxcd.io:
  understood: [spec.url, spec.ref.digest, spec.ref.semver, spec.ref.tag, spec.insecure,
    spec.layerSelector.mediaType, spec.layerSelector.operation]
  harmless: [spec.interval, spec.timeout, spec.provider, spec.secretRef, spec.certSecretRef,
    spec.proxySecretRef, spec.serviceAccountName, spec.verify, spec.suspend]

Application.argoproj.io:
  understood: [spec.source, spec.sources, spec.sourceHydrator.drySource, spec.destination.server,
    spec.destination.name, spec.destination.namespace, spec.ignoreDifferences]
  harmless: [operation, spec.info, spec.revisionHistoryLimit, spec.project,
    spec.syncPolicy.automated, spec.syncPolicy.retry, spec.syncPolicy.syncOptions,
    spec.syncPolicy.managedNamespaceMetadata, spec.sourceHydrator.syncSource,
    spec.sourceHydrator.hydrateTo]

# One source of an Application.
ApplicationSource:
  understood: [repoURL, targetRevision, path, chart, ref,
    helm.valueFiles, helm.ignoreMissingValueFiles, helm.values, helm.valuesObject,
    helm.parameters.name, helm.parameters.value, helm.parameters.forceString,
    helm.fileParameters.name, helm.fileParameters.path, helm.releaseName, helm.kubeVersion,
    helm.apiVersions, helm.namespace,
    kustomize.namePrefix, kustomize.nameSuffix, kustomize.images, kustomize.commonLabels,
    kustomize.commonAnnotations, kustomize.forceCommonLabels, kustomize.forceCommonAnnotations,
    kustomize.labelWithoutSelector, kustomize.labelIncludeTemplates, kustomize.patches,
    kustomize.components, kustomize.ignoreMissingComponents, kustomize.namespace,
    kustomize.replicas, directory.recurse, directory.include, directory.exclude]
  harmless: [name, helm.passCredentials, helm.version, helm.skipCrds, helm.skipTests,
    helm.skipSchemaValidation, directory.jsonnet]

HelmChart.helm.cattle.io:
  understood: [spec.repo, spec.chart, spec.version, spec.valuesContent, spec.values,
    spec.valuesSecrets, spec.set, spec.targetNamespace, spec.plainHTTP]
  harmless: [spec.repoCA, spec.repoCAConfigMap, spec.authSecret, spec.authPassCredentials,
    spec.dockerRegistrySecret, spec.insecureSkipTLSVerify, spec.helmVersion, spec.bootstrap,
    spec.takeOwnership, spec.serverSide, spec.forceConflicts, spec.backOffLimit, spec.timeout,
    spec.failurePolicy, spec.podSecurityContext, spec.securityContext, spec.driver,
    spec.createNamespace]

HelmChartConfig.helm.cattle.io:
  understood: [spec.valuesContent, spec.values, spec.valuesSecrets]
  harmless: [spec.failurePolicy]

# Its attributes, less those that only the apply fills in. `installed` is from the state before it.
helm_release.terraform.io:
  understood: [spec.name, spec.namespace, spec.repository, spec.chart, spec.version, spec.values,
    spec.set, spec.set_list, spec.set_sensitive, spec.set_wo_revision, spec.reuse_values,
    spec.reset_values, spec.installed, spec.postrender, spec.disable_webhooks]
  harmless: [spec.atomic, spec.cleanup_on_fail, spec.create_namespace, spec.dependency_update,
    spec.description, spec.devel, spec.disable_crd_hooks, spec.disable_openapi_validation,
    spec.force_update, spec.keyring, spec.lint, spec.max_history, spec.pass_credentials,
    spec.recreate_pods, spec.render_subchart_notes, spec.replace, spec.repository_ca_file,
    spec.repository_cert_file, spec.repository_key_file, spec.repository_username, spec.skip_crds,
    spec.status, spec.take_ownership, spec.timeout, spec.timeouts, spec.upgrade_install,
    spec.verify, spec.wait, spec.wait_for_jobs]

# A kustomization.yaml. kustomize gets only a copy of the files that these fields name, so here the
# understood fields are told apart:
#   resources  it names manifests, other kustomizations or a URL
#   plugins    it names a file or a kustomization that sets up a step, or holds that as text
#   files      it names another file, or holds a patch as text
#   understood it names no file
# helmCharts.nameTemplate is left out on purpose: that template can print the environment.
# Without a build, only `resources` and the harmless fields are understood.
kustomization.yaml:
  resources: [resources, bases]
  plugins: [components, generators, transformers, validators]
  files: [patches.path, patchesStrategicMerge, patchesJson6902.path, replacements.path, crds,
    configurations, openapi.path, configMapGenerator.files, configMapGenerator.envs,
    configMapGenerator.env, secretGenerator.files, secretGenerator.envs, secretGenerator.env,
    helmCharts.valuesFile, helmCharts.additionalValuesFiles]
  understood: [namespace, namePrefix, nameSuffix, images, imageTags, labels, commonLabels,
    commonAnnotations, vars, replicas, patches.patch, patches.target, patches.options,
    patchesJson6902.patch, patchesJson6902.target, replacements.source, replacements.sourceValue,
    replacements.targets, openapi.version, configMapGenerator.name, configMapGenerator.namespace,
    configMapGenerator.behavior, configMapGenerator.literals, configMapGenerator.options,
    helmGlobals.chartHome, helmCharts.name, helmCharts.version, helmCharts.repo,
    helmCharts.releaseName, helmCharts.namespace, helmCharts.valuesInline, helmCharts.valuesMerge,
    helmCharts.includeCRDs, helmCharts.skipHooks, helmCharts.skipTests, helmCharts.apiVersions,
    helmCharts.kubeVersion, helmCharts.devel]
  harmless: [buildMetadata, sortOptions, generatorOptions, secretGenerator.name,
    secretGenerator.namespace, secretGenerator.behavior, secretGenerator.literals,
    secretGenerator.options, secretGenerator.type]
