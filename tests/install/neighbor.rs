//! Another vendor's Rust library, with its own copy of the runtime.

#[unsafe(no_mangle)]
pub extern "C" fn neighbor_catches_panics() -> i32 {
    std::panic::set_hook(Box::new(|_| ()));
    std::panic::catch_unwind(|| panic!("{}", std::hint::black_box("on purpose"))).is_err().into()
}
