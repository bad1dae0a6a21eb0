# kubectl patch deployment argocd-repo-server -n argocd --patch-file repo-server-patch.yaml
spec:
  template:
    spec:
      containers:
        - name: helm-stamp
          image: helm-stamp-argocd
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            # Not the repo server's own /tmp, which holds every repository.
            - {name: helm-stamp-tmp, mountPath: /tmp}
      volumes:
        - {name: helm-stamp-tmp, emptyDir: {}}
