package main

import (
	"fmt"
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
}

func serveCommand() *cobra.Command {
	var opts serveOptions
	cmd := &cobra.Command{
		Use:   "serve [flags] -- COMMAND...",
		Short: "Serve the simulated deployment on loopback while a command runs",
		Long: `Serve the simulated deployment on loopback while a command runs. The command finds
the frontend in SIM_URL, and the flags that describe the deployment to srt-capture in SIM_JOB.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			env, err := serve(opts)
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
		},
	}
	cmd.Flags().StringSliceVar(&opts.listen, "listen",
		[]string{"frontend=127.0.0.1:0", "prefill=127.0.0.1:0", "decode=127.0.0.2:0", "decode=127.0.0.2:0"}, "servers, as `ROLE=HOST:PORT`")
	cmd.Flags().IntVar(&opts.powerPort, "power-port", 0, "port of the GPU exporters; 0 picks one, -1 serves none")
	cmd.Flags().StringVar(&opts.fault, "fault", "", fmt.Sprint("one of ", sim.Faults))
	return cmd
}

// serve starts the servers, which last as long as the program, and returns the variables that describe them.
func serve(opts serveOptions) (env []string, err error) {
	if opts.fault != "" && !slices.Contains(sim.Faults, sim.Fault(opts.fault)) {
		return nil, cli.Usagef("--fault: expected one of %v", sim.Faults)
	}
	var places []sim.Place
	var ports []string
	for _, flag := range opts.listen {
		role, address, _ := strings.Cut(flag, "=")
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, cli.Usagef("--listen %s: expected ROLE=HOST:PORT", flag)
		}
		places, ports = append(places, sim.Place{Role: role, Host: host}), append(ports, port)
	}

	deployment := sim.New(places, sim.Fault(opts.fault))
	var job []string
	for i, s := range deployment.Servers {
		address, err := listen(s.Host, ports[i], s.Handler)
		if err != nil {
			return nil, err
		}
		job = append(job, fmt.Sprintf("--target %s=http://%s/metrics", s.Role, address))
		if s.Role == schema.RoleFrontend {
			env = append(env, "SIM_URL=http://"+address.String())
		} else {
			job = append(job, fmt.Sprintf("--gpus %s=%s:%d,%d", s.Role, s.Host, s.GPUs[0], s.GPUs[1]))
		}
	}
	if opts.powerPort >= 0 {
		for host, exporter := range deployment.Exporters {
			address, err := listen(host, strconv.Itoa(opts.powerPort), exporter)
			if err != nil {
				return nil, err
			}
			opts.powerPort = address.Port
		}
		job = append(job, fmt.Sprint("--power-port ", opts.powerPort))
	}
	return append(env, "SIM_JOB="+strings.Join(job, " ")), nil
}

func listen(host, port string, handler http.Handler) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() {
		return nil, cli.Usagef("%s is not a loopback address", host)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // ends with the program
	return listener.Addr().(*net.TCPAddr), nil
}
