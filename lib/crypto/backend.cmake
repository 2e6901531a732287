# Chooses what stands behind dmxseal/crypto.h.
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
target_sources(dmxseal_objects PRIVATE crypto/sodium.c)
target_link_libraries(dmxseal_objects PRIVATE PkgConfig::sodium)
set(crypto_libraries PkgConfig::sodium)
