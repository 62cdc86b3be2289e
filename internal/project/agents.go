package project

import "errors"

// CheckPipeline returns all that is wrong with source as the pipeline.yaml of an agent.
func (p *Project) CheckPipeline(agent string, source []byte) error {
	return errors.New("pipelines cannot be checked yet")
}
