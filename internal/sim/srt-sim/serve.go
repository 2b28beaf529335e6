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
		Example: `  # See what srt-capture would record of the deployment
  srt-sim serve -- sh -c 'srt-capture targets $SIM_JOB --probe'

  # Record your own sweep, with a decode worker that is too slow
  srt-sim serve --fault lagging-worker -- \
    sh -c 'srt-capture run $SIM_JOB --power --log-dir logs -- sh -e sweep.sh'`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.run,
	}
	cmd.Flags().StringSliceVar(&opts.listen, "listen", defaultServers, "start these servers, each as `ROLE=HOST:PORT`")
	cmd.Flags().Lookup("listen").DefValue = strings.Join(defaultServers, ", ") // so that the help can wrap it
	cmd.Flags().IntVar(&opts.powerPort, "power-port", 0, "serve the GPU exporters on this `PORT`; 0 picks a free one, and -1 serves none")
	cmd.Flags().StringVar(&opts.fault, "fault", "", fmt.Sprint("give the deployment a `FAULT`, one of ", sim.Faults))
	cmd.Flags().IntVar(&opts.decodeTP, "decode-tp", sim.DefaultTensorParallel, "give each decode worker `N` GPUs")
	return cmd
}

// run serves while a command runs, and keeps its exit status.
func (o *serveOptions) run(cmd *cobra.Command, args []string) error {
	env, err := o.serve()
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
func (o *serveOptions) serve() (env []string, err error) {
	if o.fault != "" && !slices.Contains(sim.Faults, sim.Fault(o.fault)) {
		return nil, cli.Usagef("--fault: expected one of %v", sim.Faults)
	}
	places, ports, err := o.places()
	if err != nil {
		return nil, err
	}
	deployment := sim.New(places, sim.Fault(o.fault))

	var job []string
	for i, server := range deployment.Servers {
		address, err := serveOnHosts(map[string]http.Handler{server.Host: server.Handler}, ports[i])
		if err != nil {
			return nil, err
		}

		url := "http://" + address.String()
		job = append(job, fmt.Sprintf("--target %s=%s/metrics", server.Role, url))
		if server.Role == schema.RoleFrontend {
			env = append(env, "SIM_URL="+url)
		} else {
			job = append(job, fmt.Sprintf("--gpus %s=%s:%s", server.Role, server.Host, commaList(server.GPUs)))
		}
	}

	if o.powerPort >= 0 && len(deployment.Exporters) > 0 {
		address, err := serveOnHosts(deployment.Exporters, o.powerPort)
		if err != nil {
			return nil, err
		}
		job = append(job, fmt.Sprint("--power-port ", address.Port))
	}
	return append(env, "SIM_JOB="+strings.Join(job, " ")), nil
}

// places returns where each server of --listen is to run, and its port.
func (o *serveOptions) places() (places []sim.Place, ports []int, err error) {
	if o.decodeTP < 1 || o.decodeTP > maxTensorParallel {
		return nil, nil, cli.Usagef("--decode-tp: expected 1 to %d", maxTensorParallel)
	}

	for _, flag := range o.listen {
		role, address, _ := strings.Cut(flag, "=")
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, nil, cli.Usagef("--listen %s: expected ROLE=HOST:PORT", flag)
		}
		resolved, err := net.ResolveTCPAddr("tcp", address)
		if err != nil {
			return nil, nil, err
		}
		if !resolved.IP.IsLoopback() {
			return nil, nil, cli.Usagef("%s is not a loopback address", host)
		}

		place := sim.Place{Role: role, Host: host}
		if role == schema.RoleDecode {
			place.TensorParallel = o.decodeTP
		}
		places = append(places, place)
		ports = append(ports, resolved.Port)
	}
	return places, ports, nil
}

func commaList(numbers []int) string {
	var texts []string
	for _, number := range numbers {
		texts = append(texts, strconv.Itoa(number))
	}
	return strings.Join(texts, ",")
}

// serveOnHosts serves each host's handler on one port until the program ends, and returns one of the addresses.
func serveOnHosts(handlers map[string]http.Handler, port int) (*net.TCPAddr, error) {
	hosts := slices.Collect(maps.Keys(handlers))
	listeners, err := sim.Listen(hosts, port)
	if err != nil {
		return nil, err
	}

	for i, host := range hosts {
		server := &http.Server{Handler: handlers[host], ReadHeaderTimeout: 10 * time.Second}
		go func() { _ = server.Serve(listeners[i]) }()
	}
	return listeners[0].Addr().(*net.TCPAddr), nil
}
