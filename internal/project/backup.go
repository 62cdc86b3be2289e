package project

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/myelin/myelin/circuit"
	"github.com/myelin/myelin/internal/agentdir"
	"github.com/myelin/myelin/internal/backup"
	"github.com/myelin/myelin/internal/roster"
)

// Backup writes the project to file. If that is a folder, or empty for the
// current one, the archive is named for the project and the time.
func (p *Project) Backup(ctx context.Context, file string) (backup.Written, error) {
	wantsFolder := file != "" && os.IsPathSeparator(file[len(file)-1])
	file, err := filepath.Abs(file)
	if err != nil {
		return backup.Written{}, err
	}
	if info, err := os.Stat(file); wantsFolder || err == nil && info.IsDir() {
		file = filepath.Join(file, filepath.Base(p.Dir)+time.Now().Format("-20060102-150405")+".tar.gz")
	}
	source := backup.Source{Dir: p.Dir, Agents: filepath.ToSlash(roster.Folder)}
	t, _ := p.Load()
	if lastGood, err := os.ReadFile(p.lastGoodFile()); t == nil && err == nil { // a broken project needs its backup most
		t, _ = p.parse(lastGood)
	}
	if t != nil {
		for _, m := range t.Mounts {
			source.Mounts = append(source.Mounts, m.Path)
		}
	}
	return backup.Write(ctx, source, file)
}

// Verify checks the journal, the circuit's files and the agents' memories. Its
// paths start at the project's folder.
func (p *Project) Verify(ctx context.Context) (circuit.Verification, error) {
	v, err := circuit.Verify(ctx, p.KernelDir(), p.stateDir())
	agents, _ := os.ReadDir(p.AgentsDir()) // there may be none
	for _, entry := range agents {
		memory := (&agentdir.Agent{Dir: filepath.Join(p.AgentsDir(), entry.Name())}).MemoryFile()
		if info, err := os.Stat(memory); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if fault := backup.CheckDatabase(ctx, memory); fault != nil && ctx.Err() == nil {
			v.Damage = append(v.Damage, circuit.Discrepancy{
				Kind: "database", Path: memory, Message: fault.Error(),
				Cure: "stop Myelin, restore a backup into another folder, and replace this file's folder with the one there",
			})
		}
	}
	for _, list := range [][]circuit.Discrepancy{v.Damage, v.Pending} {
		for i := range list {
			if rel, err := filepath.Rel(p.Dir, list[i].Path); err == nil {
				list[i].Path = filepath.ToSlash(rel)
			}
		}
	}
	return v, err
}
