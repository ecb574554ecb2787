# These sources are part of cured_core; here they get what unpacks compressed images.
pkg_check_modules(UNPACKERS REQUIRED IMPORTED_TARGET GLOBAL libzstd liblz4)
target_link_libraries(cured_dependencies INTERFACE PkgConfig::UNPACKERS)
