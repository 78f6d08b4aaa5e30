package importer

import (
	"strings"

	"todo-context/internal/project"
)

// memoryRecord is a line of the memory server's file: an entity or a relation.
type memoryRecord struct {
	Type         looseString            `json:"type"`
	Name         looseString            `json:"name"`
	EntityType   looseString            `json:"entityType"`
	Observations looseList[looseString] `json:"observations"`
	From         looseString            `json:"from"`
	To           looseString            `json:"to"`
	RelationType looseString            `json:"relationType"`
}

// memoryGraph holds the future note of each entity, in file order.
type memoryGraph struct {
	entities []*memoryEntity
	byName   map[looseString]*memoryEntity
}

type memoryEntity struct {
	name  string
	tags  []string
	facts []string // observations, then relations
}

func readMemory(b *builder, text string) error {
	records, err := decodeLines(text, &b.adjustmentLog, func(record *memoryRecord) bool {
		return record.Type == "entity" && (record.Name.trimSpace() != "" || len(record.Observations) > 0) ||
			record.Type == "relation" && record.From.trimSpace()+record.To.trimSpace() != ""
	})
	graph := memoryGraph{byName: map[looseString]*memoryEntity{}}
	for _, record := range records {
		if record.Type == "entity" {
			graph.addEntity(b, record)
		}
	}
	for _, record := range records {
		if record.Type == "relation" {
			graph.addRelation(b, record)
		}
	}
	for _, entity := range graph.entities {
		noteText := strings.Join(append([]string{entity.name}, entity.facts...), "\n- ")
		b.addNote(entity.name, "memory", project.Note{Text: strings.TrimSpace(noteText), Tags: entity.tags})
	}
	return err
}

func (g *memoryGraph) ensureEntity(name looseString) *memoryEntity {
	if g.byName[name] == nil {
		g.byName[name] = &memoryEntity{name: name.trimSpace()}
		g.entities = append(g.entities, g.byName[name])
	}
	return g.byName[name]
}

func (g *memoryGraph) addEntity(b *builder, record *memoryRecord) {
	if g.byName[record.Name] != nil {
		b.addExample(duplicateEntity, record.Name.trimSpace())
	}
	entity := g.ensureEntity(record.Name)
	entity.tags = append(entity.tags, formatTag(string(record.EntityType)))
	entity.facts = append(entity.facts, convertStrings(record.Observations)...)
}

// addRelation adds the relation to the notes at both its ends. If neither exists, its source gets one.
func (g *memoryGraph) addRelation(b *builder, record *memoryRecord) {
	fact := project.CollapseWhitespace(string(record.From + " " + record.RelationType + " " + record.To))
	source, target := g.byName[record.From], g.byName[record.To]
	if source == nil || target == nil {
		b.addExample(missingEntity, fact)
	}
	if source == nil && target == nil {
		source = g.ensureEntity(record.From)
	}
	if source != nil {
		source.facts = append(source.facts, fact)
	}
	if target != nil && target != source {
		target.facts = append(target.facts, fact)
	}
}
