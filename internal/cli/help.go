package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usageTemplate differs from cobra's in that the flags may have titles, and the examples come last.
const usageTemplate = `Usage:{{if .Runnable}}
  {{.UseLine}}{{end}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}

{{flagSections .}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}
`

func init() { cobra.AddTemplateFunc("flagSections", flagSections) }

// titleKey is the annotation of a flag that holds the title of its section.
const titleKey = "srtscope_title"

// TitleFlags ends a section of a command's help: the flags that have no title yet get this one.
// The help then lists all flags in the order in which they were added.
func TitleFlags(cmd *cobra.Command, title string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[titleKey] == nil {
			_ = flags.SetAnnotation(flag.Name, titleKey, []string{title}) // it fails only for an unknown flag
		}
	})
}

// flagSections lists a command's flags under their titles. Those that cobra adds join the last section.
func flagSections(cmd *cobra.Command) string {
	var sections []*pflag.FlagSet
	title := "Flags"
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if own := flag.Annotations[titleKey]; own != nil {
			title = own[0]
		}
		if len(sections) == 0 || sections[len(sections)-1].Name() != title {
			section := pflag.NewFlagSet(title, pflag.ContinueOnError)
			section.SortFlags = false
			sections = append(sections, section)
		}
		sections[len(sections)-1].AddFlag(flag)
	})

	var texts []string
	for _, section := range sections {
		texts = append(texts, section.Name()+":\n"+strings.TrimRight(section.FlagUsagesWrapped(Width), "\n"))
	}
	return strings.Join(texts, "\n\n")
}

// builtInHelp is for the commands that cobra adds to every program, by their names. PROGRAM stands for its name.
var builtInHelp = map[string]struct{ short, example string }{
	"help": {"Show the help of a command", `  # List the commands
  PROGRAM help

  # Read about one of them
  PROGRAM help completion`},

	"completion": {"Print a script with which a shell completes commands and flags", `  # Turn completion on in this bash
  source <(PROGRAM completion bash)

  # See how to keep it for zsh
  PROGRAM completion zsh --help`},

	"bash": {"Print the script for bash, which needs the package bash-completion", `  # Turn completion on in this shell
  source <(PROGRAM completion bash)

  # Keep it for later shells
  echo 'source <(PROGRAM completion bash)' >>~/.bashrc`},

	"zsh": {"Print the script for zsh, which needs compinit to have run", `  # Turn completion on in this shell
  source <(PROGRAM completion zsh)

  # Keep it for later shells
  echo 'source <(PROGRAM completion zsh)' >>~/.zshrc`},

	"fish": {"Print the script for fish", `  # Turn completion on in this shell
  PROGRAM completion fish | source

  # Keep it for later shells
  PROGRAM completion fish | tee ~/.config/fish/completions/PROGRAM.fish`},

	"powershell": {"Print the script for PowerShell", `  # Turn completion on in this shell
  PROGRAM completion powershell | Out-String | Invoke-Expression

  # Keep it for later shells
  PROGRAM completion powershell | Add-Content $PROFILE`},
}

// setUpHelp gives a program's help its layout, and gives cobra's own commands examples like ours.
func setUpHelp(root *cobra.Command) {
	root.SetUsageTemplate(usageTemplate)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()

	for _, command := range root.Commands() {
		for _, cmd := range append([]*cobra.Command{command}, command.Commands()...) {
			if help, isBuiltIn := builtInHelp[cmd.Name()]; isBuiltIn {
				cmd.Short = help.short
				cmd.Long = help.short + "."
				cmd.Example = strings.ReplaceAll(help.example, "PROGRAM", root.Name())
			}
		}
	}
}
