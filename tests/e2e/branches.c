/* Linked into the command by tools/choose-sanitizer-tests. As the command exits, it leaves a file in
 * $BRANCHES with the test that started it, the microseconds of CPU that it took, and a byte for each branch:
 * 1 if it was taken. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Some tests skip a command that holds this name. What they reach must not count. */
const char fc_as_if_sanitized[] = "__asan_init";

static const char *first, *last; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/* clang's instrumentation calls this at the start. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,clang-diagnostic-missing-prototypes)
void __sanitizer_cov_bool_flag_init(const char *start, const char *end)
{
    first = start;
    last = end;
}

__attribute__((destructor)) static void write_branches(void)
{
    const char *directory = getenv("BRANCHES"), *test = getenv("PYTEST_CURRENT_TEST");
    if (!directory || !test)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/%ld-%d", directory, (long)time(NULL), getpid());
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    fprintf(file, "%s\n%ld\n", test, (long)clock());
    fwrite(first, 1, last - first, file);
    fclose(file);
}
