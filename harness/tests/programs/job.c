/* Usage: job [nap]. What the tests of a shell run. */
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    return argc > 1 ? (int)sleep(100) : 0;
}
