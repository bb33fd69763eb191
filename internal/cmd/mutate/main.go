// Command mutate measures whether the dependent packages still compile after a change of the v2
// schema. It renames, removes, requires or makes optional each element that their
// templates use, one at a time, generates the output and type-checks it.
//
// In a clone:
//
//	go run ./internal/cmd/mutate [-sample N] [-seed N] [-run REGEXP] [-v]
package main

import (
	"flag"
	"fmt"
	"go/types"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/acpgen/acpgen/emit"
	"github.com/acpgen/acpgen/internal/config"
	"github.com/acpgen/acpgen/internal/gomod"
	"github.com/acpgen/acpgen/internal/input"
	"github.com/acpgen/acpgen/internal/pipeline"
	"github.com/acpgen/acpgen/internal/testutil"
	"github.com/acpgen/acpgen/schemas"
	"github.com/acpgen/acpgen/templates"
)

const (
	modulePath = "example.com/m"
	// minSurvivalPercent applies to the mutations outside the core, in a full run.
	minSurvivalPercent = 95
)

func main() {
	log.SetFlags(0)
	sampleSize := flag.Int("sample", 0, "run `N` random mutations in place of all")
	seed := flag.Uint64("seed", 1, "the seed of the sample")
	pattern := flag.String("run", "", "run only the mutations whose name matches `REGEXP`")
	isVerbose := flag.Bool("v", false, "print each mutation with its warnings")
	flag.Parse()
	filter, err := regexp.Compile(*pattern)
	if err != nil {
		log.Fatal(err)
	}
	r := &runner{output: os.Stdout, isVerbose: *isVerbose}
	mutations, err := r.listAllMutations()
	if err != nil {
		log.Fatal(err)
	}
	mutations = slices.DeleteFunc(mutations, func(m mutation) bool { return !filter.MatchString(m.String()) })
	if *sampleSize > 0 {
		mutations = selectSample(mutations, *sampleSize, *seed)
	}
	fmt.Printf("Running %d mutations.\n", len(mutations))
	total := r.runMutations(mutations)
	fmt.Printf("%d of %d mutations generate output that compiles.\n", len(mutations)-total.failureCount, len(mutations))
	fmt.Printf("Outside the core, %d of %d keep every package. In the core, %d of %d do.\n", total.features.keptCount, total.features.count, total.core.keptCount, total.core.count)
	if isFullRun := *sampleSize == 0 && *pattern == ""; total.failureCount > 0 || isFullRun && 100*total.features.keptCount < minSurvivalPercent*total.features.count {
		os.Exit(1)
	}
}

func selectSample(mutations []mutation, size int, seed uint64) []mutation {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(mutations), func(i, j int) { mutations[i], mutations[j] = mutations[j], mutations[i] })
	return mutations[:min(size, len(mutations))]
}

type runner struct {
	output    io.Writer
	isVerbose bool
	templates pipeline.TemplateCache
}

func listDependentPackages() []templates.Package {
	return slices.DeleteFunc(slices.Clone(templates.Packages), func(p templates.Package) bool { return p.Kind != templates.Dependent || p.Extra != "" })
}

func (r *runner) listAllMutations() ([]mutation, error) {
	project, err := pipeline.LoadProject(&config.Config{V2: config.Builtin})
	if err != nil {
		return nil, err
	}
	usedNames := map[string]bool{}
	for _, pkg := range listDependentPackages() {
		template, err := r.templates.CheckTemplate(pkg, modulePath)
		if err != nil {
			return nil, err
		}
		usedObjects := map[types.Object]bool{}
		for _, object := range template.Info.Uses {
			usedObjects[object] = true
		}
		for _, imported := range template.Types.Imports() {
			if imported.Path() == modulePath+"/acpv2" {
				collectUsedNames(imported.Scope(), usedObjects, usedNames)
			}
		}
	}
	return listMutations(project.Protocols[0], usedNames), nil
}

// collectUsedNames adds "Name" for each used object of scope, and "Type.Member" and
// "*.Member" for each used field and method.
func collectUsedNames(scope *types.Scope, usedObjects map[types.Object]bool, names map[string]bool) {
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		names[name] = names[name] || usedObjects[object]
		var members []types.Object
		if definition, ok := object.Type().Underlying().(*types.Struct); ok {
			for field := range definition.Fields() {
				members = append(members, field)
			}
		}
		for selection := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			members = append(members, selection.Obj())
		}
		for _, member := range members {
			if usedObjects[member] {
				names[name+"."+member.Name()], names["*."+member.Name()] = true, true
			}
		}
	}
}

type mutationCounter struct{ keptCount, count int }

type totals struct {
	core, features mutationCounter
	// failureCount counts the mutations for which generation fails or its output does not compile.
	failureCount int
}

// runMutations runs mutations in parallel, and prints each result on completion.
func (r *runner) runMutations(mutations []mutation) totals {
	var total totals
	var mu sync.Mutex
	var workerGroup sync.WaitGroup
	queue := make(chan mutation)
	for range min(runtime.GOMAXPROCS(0), len(mutations)) {
		workerGroup.Go(func() {
			var worker runner // a TemplateCache is not safe for concurrent use
			for m := range queue {
				project, _, omittedPackages, err := worker.runMutation(m)
				mu.Lock()
				r.recordResult(&total, m, project, omittedPackages, err)
				mu.Unlock()
			}
		})
	}
	for _, m := range mutations {
		queue <- m
	}
	close(queue)
	workerGroup.Wait()
	return total
}

func (r *runner) recordResult(total *totals, m mutation, project *pipeline.Project, omittedPackages []string, err error) {
	counter, label := &total.features, "LOST"
	if m.isCore {
		counter, label = &total.core, "core"
	}
	counter.count++
	switch {
	case err != nil:
		total.failureCount++
		fmt.Fprintf(r.output, "FAIL %v: %v\n", m, err)
		return
	case omittedPackages != nil:
		fmt.Fprintf(r.output, "%s %v: %v are not generated\n", label, m, omittedPackages)
	default:
		if counter.keptCount++; r.isVerbose {
			fmt.Fprintf(r.output, "ok   %v\n", m)
		}
	}
	for _, warning := range project.Warnings {
		if r.isVerbose || omittedPackages != nil && !m.isCore {
			fmt.Fprintf(r.output, "       %s\n", warning.Message)
		}
	}
}

// runMutation returns the project, its output, and the directories of the omitted packages.
func (r *runner) runMutation(m mutation) (project *pipeline.Project, files emit.Files, omittedPackages []string, err error) {
	schema := input.File{Name: "mutated.json"}
	if schema.Data, err = m.applyToSchema(schemas.GetSchema(2, false).Data); err != nil {
		return nil, nil, nil, err
	}
	if project, err = pipeline.LoadProjectWithSchemas(&config.Config{V1: config.Builtin, V2: schema.Name}, map[int]input.File{2: schema}); err != nil {
		return nil, nil, nil, err
	}
	project.Templates = &r.templates
	tree, err := project.GenerateTree(gomod.Target{ImportPath: modulePath})
	if err != nil {
		return nil, nil, nil, err
	}
	isGenerated := map[string]bool{}
	for name := range tree.Files {
		isGenerated[path.Dir(name)] = true
	}
	for _, pkg := range listDependentPackages() {
		if !isGenerated[pkg.Directory] {
			omittedPackages = append(omittedPackages, pkg.Directory)
		}
	}
	return project, tree.Files, omittedPackages, testutil.TypeCheckFiles(tree.Files, modulePath)
}
