package postrender

// transform is one key of a rule, ready to run. Each has a file of its own.
type transform interface {
	apply(o *object) error
	traits() traits
}

// compilers fixes the order of the transforms that follow a rule's merge patch.
// Each returns nil if the rule does not have its key. Patches come first, so
// that a container which they add gets the defaults and the image changes too.
func compilers() []func(Rule) (transform, error) {
	return []func(Rule) (transform, error){
		compileJSONPatch,
		compilePods,
		compileContainers,
		compileImages,
		compileStamps,
		compilePodStamps,
		compileChecksums,
		compileAllowedRegistries,
		compileDeny,
	}
}

// traits is what a run must know of a transform.
type traits struct {
	// readsBody reports, from an object's kind, whether the transform looks
	// past its metadata. It is nil if the transform never does.
	readsBody func(head *object) bool
	// stream is set if the transform needs other objects than the one it edits.
	stream streamPass
	stage  stage
	// essential is set if a hook must not be deployed without the transform.
	essential bool
}

// stage says when a transform runs.
type stage int

const (
	editStage stage = iota
	// patchStage comes before the objects that the same rule adds, and must find a target.
	patchStage
	// guardStage comes after every rule, so that no later rule gets round it.
	guardStage
)

// streamPass is the part of a transform that needs the whole stream. It runs
// once, however many rules use the transform, and keeps its state in findings.
type streamPass interface {
	readsBody(head *object) bool
	// observe sees each object when the rules are done with it.
	observe(o *object)
	// finish runs when every object has been observed.
	finish(r *run) error
}

func always(*object) bool { return true }
