package emit

import (
	"cmp"
	"maps"
	"sync"
)

// RunParallel calls runTask concurrently for each item, and returns the results in order. Its
// error is that of the first failed item, so that every run reports the same error.
func RunParallel[T, R any](items []T, runTask func(T) (R, error)) ([]R, error) {
	results, errs := make([]R, len(items)), make([]error, len(items))
	var taskGroup sync.WaitGroup
	for i, item := range items {
		taskGroup.Go(func() { results[i], errs[i] = runTask(item) })
	}
	taskGroup.Wait()
	return results, cmp.Or(errs...)
}

// CollectFiles calls emitFiles concurrently for each item, and merges the files.
func CollectFiles[T any](items []T, emitFiles func(T) (Files, error)) (Files, error) {
	fileSets, err := RunParallel(items, emitFiles)
	files := Files{}
	for _, fileSet := range fileSets {
		maps.Copy(files, fileSet)
	}
	return files, err
}
