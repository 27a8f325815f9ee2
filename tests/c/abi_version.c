/* The check that a program or a binding makes when it loads the library. */
#include "support/refused.h"

static void the_library_serves_its_own_header(void) {
    CHECK_EQ(nr_abi_version(), NR_ABI_VERSION);
    OK(nr_check_abi(NR_ABI_VERSION));
    REFUSED(nr_check_abi(0), "NR_ABI_VERSION");
}

static void a_library_older_than_the_program_says_so(void) {
    CHECK_ERROR(nr_check_abi(NR_ABI_VERSION + 1), NR_ERROR_VERSION_MISMATCH, "ABI mismatch");
    CHECK(strstr(nr_last_error(), "restart any editor"));
}

int main(void) {
    RUN(the_library_serves_its_own_header);
    RUN(a_library_older_than_the_program_says_so);
    return finish("abi_version");
}
