package images

import (
	"net/netip"
	"path"
	"slices"
	"strings"
)

// hint is what the name of a key, flag or variable says of its value.
type hint int

const (
	noHint         hint = iota
	otherHint           // something else that may look like an image: chart, --taint
	weakHint            // something about images: IMAGE_CACHE
	imageHint           // an image: --executor-image, imageName
	repositoryHint      // an image whose tag is apart: imageRepository
	folderHint          // where images are: IMAGE_REGISTRY
	hubHint             // that, or any other kind of hub
)

// mayHint is a quick test that passes every key that [hintOf] takes for an image's.
func mayHint(key string) bool {
	if len(key) < len("img") {
		return false
	}
	for _, part := range [...]string{"mage", "MAGE", "img", "Img", "IMG", "egistry", "EGISTRY", "hub", "HUB", "repository"} {
		if strings.Contains(key, part) {
			return true
		}
	}
	return false
}

func hintOf(key string) hint {
	key = strings.Map(letterOrNothing, strings.ToLower(key))
	switch {
	case key == "hub":
		return hubHint
	case endsWithAny(key, "imageregistry", "containerregistry"):
		return folderHint
	case strings.Contains(key, "image") && containsAny(key, "background", "logoimage", "avatar", "banner", "amiimage", "machineimage"):
		return otherHint
	case endsWithAny(key, "imagerepository", "imagerepo", "containerrepository"):
		return repositoryHint
	case endsWithAny(key, "image", "images", "img", "imagename", "imageref", "imagereference"), strings.HasPrefix(key, "relatedimage"):
		return imageHint
	case strings.Contains(key, "image"):
		return weakHint
	case strings.Contains(key, "chart"), endsWithAny(key, "url", "uri", "endpoint", "addr", "address", "host", "taint", "taints", "selector", "label", "labels", "model"):
		return otherHint
	}
	return noHint
}

// keyWithin returns the key that says by itself what key says under block, which is a key such as image or images.
func keyWithin(block, key string) string {
	switch key {
	case "registry":
		return "imageRegistry"
	case "name", "repo", "repository":
		return "imageRepository"
	case "", "tag", "version", "digest":
		return key
	}
	if strings.HasSuffix(block, "s") && hintOf(key) == noHint {
		return block // the key names the image's use, as in images: {api: a/b:1}
	}
	return key
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func letterOrNothing(r rune) rune {
	if r < 'a' || r > 'z' {
		return -1
	}
	return r
}

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// verdict says whether a word is an image.
type verdict int

const (
	notAnImage verdict = iota
	// ifHostIsUsed needs another image of the same object to be on its host.
	ifHostIsUsed
	// ifNoRegistryIsSet names no host, so a setting of the same object may supply one.
	ifNoRegistryIsSet
	sure
)

// judge decides on a word outside a container's image field. The less its key
// says, the more the word itself must look like an image.
func judge(ref Reference, h hint) verdict {
	isTaint := slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, ref.Tag)
	if h == otherHint || isTaint || h == noHint && ref.Tag+ref.Digest == "" {
		return notAnImage
	}
	if !ref.isValid() || isFileName(ref.Name) && ref.Tag == "" {
		return notAnImage
	}
	if hasHost(ref.Name) {
		return judgeWithHost(ref, h)
	}
	if isVersion(ref.Name) { // a tag with its digest, as in IMAGE_TAG=v1.2@sha256:...
		return notAnImage
	}
	isPinned := ref.Digest != "" && (h != weakHint || ref.Tag != "" || strings.Contains(ref.Name, "/"))
	if isPinned || isImageWithoutHost(ref, h) {
		return ifNoRegistryIsSet
	}
	return notAnImage
}

func judgeWithHost(ref Reference, h hint) verdict {
	switch {
	case !hasPlausibleHost(ref.Name):
		return notAnImage
	case h == imageHint || h == repositoryHint || ref.Digest != "":
		return sure
	case ref.Tag == "":
		return notAnImage
	case isOnRegistry(ref.Name):
		return sure
	case isOnOtherHost(ref.Name):
		return notAnImage
	case h == weakHint && !isPort(ref.Tag):
		return sure
	case isVersion(ref.Tag) && !isOnCodeHost(ref.Name):
		return sure
	}
	return ifHostIsUsed
}

func isImageWithoutHost(ref Reference, h hint) bool {
	first, _, hasFolder := strings.Cut(ref.Name, "/")
	switch {
	case !hasLetter(ref.Name):
		return false
	case h == weakHint:
		return isVersion(ref.Tag)
	case h != imageHint && h != repositoryHint:
		return false
	case ref.Tag == "":
		isPicture := slices.Contains([]string{"image", "images", "img", "assets", "static"}, first)
		return strings.Count(ref.Name, "/") == 1 && !isPicture
	}
	isAddress := !hasFolder && (isCommonPort(ref.Tag) || strings.Contains(ref.Name, ".") && isNumber(ref.Tag))
	return !isAddress
}

func judgeFolder(folder string, h hint) verdict {
	if IsFolder(folder) && hasPlausibleHost(folder+"/") && (h == folderHint || isOnRegistry(folder)) {
		return sure
	}
	return notAnImage
}

// hasPlausibleHost is stricter than Docker, which takes 1.2/a and Some/thing for hosted images.
func hasPlausibleHost(name string) bool {
	host, _, hasPort := strings.Cut(Host(name), ":")
	if !hasHost(name) {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return true
	}
	if hasPort {
		return hasLetter(host)
	}
	topLevel := strings.TrimPrefix(path.Ext(host), ".")
	return len(topLevel) >= 2 && strings.Map(letterOrNothing, topLevel) == topLevel
}

// isOnRegistry knows the public registries, hosts that call themselves one, and mirrors of either.
func isOnRegistry(name string) bool {
	parts := strings.SplitN(name, "/", 3)
	isMirrored := len(parts) == 3 && isRegistryHost(parts[1])
	return isMirrored || isRegistryHost(parts[0])
}

func isRegistryHost(host string) bool {
	host, _, _ = strings.Cut(host, ":")
	firstLabel, _, hasDot := strings.Cut(host, ".")
	if hasDot && slices.Contains([]string{"registry", "container-registry", "docker", "harbor", "mirror", "cr", "reg", "oci", "xpkg"}, firstLabel) {
		return true
	}
	return strings.Contains(host, ".dkr.ecr.") || endsWithAny("."+host, ".docker.io", ".quay.io", ".ghcr.io", ".gcr.io", ".nvcr.io",
		".icr.io", ".azurecr.io", ".pkg.dev", ".ecr.aws", ".mcr.microsoft.com", ".cgr.dev", ".jfrog.io", ".dhi.io")
}

func isOnCodeHost(name string) bool {
	return slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "huggingface.co", "hf.co", "ollama.com"}, Host(name))
}

// isOnOtherHost knows the prefixes of Kubernetes' labels, Java's reversed domains, and databases by their port.
func isOnOtherHost(name string) bool {
	host, port, _ := strings.Cut(Host(name), ":")
	firstLabel, _, _ := strings.Cut(host, ".")
	return endsWithAny("."+host, ".kubernetes.io", ".k8s.io") ||
		slices.Contains([]string{"com", "org", "net", "io"}, firstLabel) ||
		slices.Contains([]string{"1433", "1521", "3306", "5432", "6379", "27017"}, port)
}

func isFileName(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".iso", ".img", ".qcow2", ".raw",
		".tar", ".gz", ".tgz", ".json", ".yaml", ".yml", ".txt"}, path.Ext(name))
}

// isVersion knows latest, 1.2 and v1.2.3-alpine.
func isVersion(tag string) bool {
	major, rest, _ := strings.Cut(strings.TrimPrefix(tag, "v"), ".")
	return tag == "latest" || isNumber(major) && rest != "" && isNumber(rest[:1])
}

// isPort takes a shorter number for a version, as in postgres:16.
func isPort(tag string) bool { return isNumber(tag) && len(tag) >= 3 && len(tag) <= 5 }

// isCommonPort takes any other number for that of a build.
func isCommonPort(tag string) bool {
	return slices.Contains([]string{"80", "443", "2379", "3000", "3306", "5000", "5432", "5672", "6379", "8000", "8080", "8443",
		"9000", "9090", "9092", "9200", "11211", "27017"}, tag)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasLetter(text string) bool { return strings.Map(letterOrNothing, text) != "" }
