package importer

type linkKind int

const (
	parentLink linkKind = iota
	blockerLink
	relatedLink
)

type sourceLink struct {
	kind      linkKind
	targetKey string
}

// resolveLinks converts keys to ids. Cycles remain, for ImportProject to drop.
func (b *builder) resolveLinks() {
	type edge struct {
		kind           linkKind
		source, target *sourceTodo
	}
	isAdded := map[edge]bool{}
	// Parents come first, because a blocker is checked against them.
	for _, kind := range []linkKind{parentLink, blockerLink, relatedLink} {
		for _, todo := range b.todos {
			for _, link := range todo.links {
				target := b.todosByKey[link.targetKey]
				isMirrored := kind == relatedLink && isAdded[edge{kind, target, todo}] // a related link is stored at one end
				switch {
				case link.kind != kind || isMirrored || isAdded[edge{kind, todo, target}]:
				case target == nil:
					b.addExample(danglingLink, todo.key+" to "+link.targetKey)
				case link.targetKey == todo.key:
					b.addExample(selfLink, todo.key)
				default:
					isAdded[edge{kind, todo, target}] = true
					b.addLink(kind, todo, target)
				}
			}
		}
	}
}

func (b *builder) addLink(kind linkKind, todo, target *sourceTodo) {
	switch {
	case kind == relatedLink:
		todo.Related = append(todo.Related, target.ID)
	case kind == parentLink && todo.ParentID == "":
		todo.ParentID = target.ID
	case kind == parentLink:
		todo.links = append(todo.links, sourceLink{relatedLink, target.key})
		b.addExample(extraParent, todo.key)
	case todo.ParentID == target.ID || target.ParentID == todo.ID:
		// This is a cycle, and the generic search could drop the parent link instead.
		b.addExample(hierarchyBlocker, todo.key+" to "+target.key)
	default:
		todo.BlockedBy = append(todo.BlockedBy, target.ID)
	}
}
