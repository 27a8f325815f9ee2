/* A library from before the binding's ABI, such as a Unity editor keeps loaded after an upgrade. */
#include <netreckon.h>

const char *nr_version(void) { return "0.9.0"; }
uint32_t nr_abi_version(void) { return 0; }
int32_t nr_check_abi(uint32_t abi_version) { return abi_version > 0 ? NR_ERROR_VERSION_MISMATCH : NR_OK; }
