/* Uses two Rust static libraries in one program. */
#include <netreckon.h>

int32_t neighbor_catches_panics(void);

int main(void) {
    nr_packet packet;
    return !(neighbor_catches_panics() && nr_packet_create(8, &packet) == NR_OK && nr_packet_destroy(packet) == NR_OK);
}
