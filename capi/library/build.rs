fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libgpuproxy.so.1");
    // The library's threads and thread-local destructors can outlive a dlclose.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
