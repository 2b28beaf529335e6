package main

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/sim"
	"srtscope/schema"
)

type serveOptions struct {
	listen    []string
	powerPort int
	fault     string
	decodeTP  int
}

// maxTensorParallel is the number of GPUs in a common node.
const maxTensorParallel = 8

var defaultServers = []string{"frontend=127.0.0.1:0", "prefill=127.0.0.1:0", "decode=127.0.0.2:0", "decode=127.0.0.2:0"}

func serveCommand() *cobra.Command {
	var opts serveOptions
	cmd := &cobra.Command{
		Use:   "serve [flags] -- COMMAND...",
		Short: "Serve the simulated deployment on loopback while a command runs",
		Long: `Serve the simulated deployment on loopback while a command runs. The command finds
the frontend in SIM_URL, and the flags that describe the deployment to srt-capture in SIM_JOB.`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.run,
	}
	cmd.Flags().StringSliceVar(&opts.listen, "listen", defaultServers, "servers, as `ROLE=HOST:PORT`")
	cmd.Flags().IntVar(&opts.powerPort, "power-port", 0, "port of the GPU exporters; 0 picks one, -1 serves none")
	cmd.Flags().StringVar(&opts.fault, "fault", "", fmt.Sprint("one of ", sim.Faults))
	cmd.Flags().IntVar(&opts.decodeTP, "decode-tp", sim.DefaultTensorParallel, "give each decode worker `N` GPUs")
	return cmd
}

// run serves while a command runs, and keeps its exit status.
func (o *serveOptions) run(cmd *cobra.Command, args []string) error {
	env, err := serve(*o)
	if err != nil {
		return err
	}

	signals := child.CatchSignals()
	process, status, err := child.Start(child.Command{
		Args: args, Env: append(os.Environ(), env...), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Signals: signals,
	})
	if err != nil {
		return cli.Exitf(status, "%w", err)
	}
	return cli.Exit(process.Wait())
}

// serve starts the servers, which last as long as the program, and returns the variables that describe them.
func serve(opts serveOptions) (env []string, err error) {
	if opts.fault != "" && !slices.Contains(sim.Faults, sim.Fault(opts.fault)) {
		return nil, cli.Usagef("--fault: expected one of %v", sim.Faults)
	}
	if opts.decodeTP < 1 || opts.decodeTP > maxTensorParallel {
		return nil, cli.Usagef("--decode-tp: expected 1 to %d", maxTensorParallel)
	}

	var places []sim.Place
	var ports []int
	for _, flag := range opts.listen {
		role, address, _ := strings.Cut(flag, "=")
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, cli.Usagef("--listen %s: expected ROLE=HOST:PORT", flag)
		}
		resolved, err := net.ResolveTCPAddr("tcp", address)
		if err != nil {
			return nil, err
		}
		if !resolved.IP.IsLoopback() {
			return nil, cli.Usagef("%s is not a loopback address", host)
		}

		place := sim.Place{Role: role, Host: host}
		if role == schema.RoleDecode {
			place.TensorParallel = opts.decodeTP
		}
		places = append(places, place)
		ports = append(ports, resolved.Port)
	}

	deployment := sim.New(places, sim.Fault(opts.fault))
	var job []string
	for i, s := range deployment.Servers {
		listeners, err := sim.Listen([]string{s.Host}, ports[i])
		if err != nil {
			return nil, err
		}
		serveOn(listeners[0], s.Handler)

		address := listeners[0].Addr()
		job = append(job, fmt.Sprintf("--target %s=http://%s/metrics", s.Role, address))
		if s.Role == schema.RoleFrontend {
			env = append(env, "SIM_URL=http://"+address.String())
		} else {
			job = append(job, fmt.Sprintf("--gpus %s=%s:%s", s.Role, s.Host, commaList(s.GPUs)))
		}
	}
	if opts.powerPort >= 0 && len(deployment.Exporters) > 0 {
		hosts := slices.Collect(maps.Keys(deployment.Exporters))
		listeners, err := sim.Listen(hosts, opts.powerPort)
		if err != nil {
			return nil, err
		}
		for i, host := range hosts {
			serveOn(listeners[i], deployment.Exporters[host])
		}
		job = append(job, fmt.Sprint("--power-port ", sim.Port(listeners[0])))
	}
	return append(env, "SIM_JOB="+strings.Join(job, " ")), nil
}

func commaList(numbers []int) string {
	var texts []string
	for _, number := range numbers {
		texts = append(texts, strconv.Itoa(number))
	}
	return strings.Join(texts, ",")
}

// serveOn serves until the program ends.
func serveOn(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
}
