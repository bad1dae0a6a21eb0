package main

func argocdSuite(b *bench) error {
	charts, err := b.loadCharts()
	if err != nil {
		return err
	}
	return b.eachHelm(func(h helm) error {
		argocd := h.with("ARGOCD_APP_NAME=demo", "ARGOCD_APP_NAMESPACE=demo", "ARGOCD_APP_SOURCE_PATH=.",
			"KUBE_VERSION=1.34.0", "KUBE_API_VERSIONS=apps/v1,apps/v1/Deployment")
		b.eachChart(h, charts, func(source chart) error {
			c, err := b.copyChart(source, files{"helm-stamp.yaml": stampFile})
			if err != nil {
				return err
			}
			plain, m, err := b.render(h.command("helm", "template", "demo", c.dir, "--namespace=demo", "--include-crds",
				"--kube-version=1.34.0", "--api-versions=apps/v1", "--api-versions=apps/v1/Deployment"))
			if err != nil {
				return err
			}
			generate := argocd.command("helm-stamp", "argocd", "generate").expecting(stamped(m.objects)...)
			generate.dir = c.dir
			b.compare(h.title(m.title(c.name)), generate, peer{"helm template", plain, within(1.3)})
			return nil
		})
		return nil
	})
}
