package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

type options struct {
	binary, peers, seed, dir string
	systems, workloads       []string
	duration                 time.Duration
	indexFiles, indexRepos   int
	streams, replayEvents    int
	scale                    int
	floodClients             int
	tenants                  int
	largeMiB                 int
	lfsMiB, changeMiB        int
	idleRepos                int
	soak                     time.Duration
	json                     bool
}

func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	var systems, chosen string
	flags := flag.NewFlagSet("cairn-bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.binary, "binary", "", "the cairn `binary` (default: build it)")
	flags.StringVar(&o.peers, "peers", os.Getenv("CAIRN_PEERS"), "the `script` that runs the peers (or CAIRN_PEERS)")
	flags.StringVar(&o.seed, "seed", "", "a git repository or a plain `folder` to work on (default: Go's source tree)")
	flags.StringVar(&o.dir, "dir", os.TempDir(), "a `folder` on the disk to measure, for the run's temporary files")
	flags.StringVar(&systems, "systems", "", "a `list` out of "+strings.Join(systemNames, ",")+" (default: all that can be run)")
	flags.StringVar(&chosen, "workloads", "", "a `list` out of "+strings.Join(workloadNames(), ",")+" (default: all)")
	flags.DurationVar(&o.duration, "duration", 3*time.Second, "how long each workload runs on each system")
	flags.IntVar(&o.largeMiB, "large-mib", 64, "the size of the file in the transfer workload")
	flags.IntVar(&o.lfsMiB, "lfs-mib", 1024, "the size of the file in the lfs workload")
	flags.IntVar(&o.changeMiB, "change-mib", 1024, "the size of the file in the lfs-change workload")
	flags.IntVar(&o.indexFiles, "index-files", 100_000, "the number of files in the search-files workload")
	flags.IntVar(&o.indexRepos, "index-repos", 1000, "the number of repositories in the search-repos workload")
	flags.IntVar(&o.scale, "scale", 100_000, "the most files in the scale workloads, which go to ten times as many commits, and a tenth of all else")
	flags.IntVar(&o.tenants, "tenants", 10_000, "the number of tenants in the tenants workload")
	flags.IntVar(&o.streams, "streams", 5000, "the number of streams in the event-streams workload")
	flags.IntVar(&o.replayEvents, "replay-events", 300_000, "the number of events in the event-replay and event-stalled workloads")
	flags.IntVar(&o.floodClients, "flood-clients", 64, "the number of the flooding tenant's clients in the flood workload")
	flags.IntVar(&o.idleRepos, "idle-repos", 5000, "the number of repositories in the idle workload")
	flags.DurationVar(&o.soak, "soak", 0, "the length of the soak workload, which runs only if this is given or --workloads names it (then 30m)")
	flags.BoolVar(&o.json, "json", false, "print JSON in place of Markdown")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q; see --help", flags.Arg(0))
	}
	if o.duration <= 0 || min(o.scale, o.largeMiB, o.lfsMiB, o.changeMiB) <= 0 {
		return o, errors.New("--duration and the sizes must be above zero")
	}
	if min(o.indexFiles, o.indexRepos, o.streams, o.replayEvents) <= 0 {
		return o, errors.New("--index-files, --index-repos, --streams and --replay-events must be above zero")
	}
	if o.floodClients <= 0 {
		return o, errors.New("--flood-clients must be above zero")
	}
	if o.idleRepos <= 0 || o.soak < 0 {
		return o, errors.New("--idle-repos and --soak must be above zero")
	}
	if o.tenants < 2 {
		return o, errors.New("--tenants must be 2 or more")
	}
	if systems == "" && o.peers == "" {
		systems = cairnName + "," + floorName
	}
	var err error
	if o.systems, err = choose("system", systems, systemNames); err != nil {
		return o, err
	}
	if slices.Contains(o.systems, floorName) && !slices.Contains(o.systems, cairnName) {
		return o, errors.New("the floor repeats Cairn's answers, so --systems must have cairn too")
	}
	if o.peers == "" && slices.ContainsFunc(o.systems, func(name string) bool { return name != cairnName && name != floorName }) {
		return o, errors.New("to measure a peer, name the script that runs it with --peers or CAIRN_PEERS")
	}
	o.workloads, err = choose("workload", chosen, workloadNames())
	if chosen == "" && o.soak == 0 {
		o.workloads = slices.DeleteFunc(o.workloads, func(name string) bool { return name == "soak" })
	}
	o.soak = cmp.Or(o.soak, fullSoak)
	return o, err
}

// choose returns the names in a comma-separated list, in the order of all. An
// empty list chooses all.
func choose(kind, list string, all []string) ([]string, error) {
	if list == "" {
		return all, nil
	}
	chosen := strings.Split(list, ",")
	for _, name := range chosen {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", kind, name, strings.Join(all, ","))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(chosen, name) }), nil
}
