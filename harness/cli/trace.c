#include "cli/cli.h"

int command_trace(int argc, char **argv)
{
    (void)argc;
    return cli_refuse("%s is not available in this build", argv[0]);
}
