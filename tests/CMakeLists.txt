pkg_check_modules(check REQUIRED IMPORTED_TARGET check)
get_property(code GLOBAL PROPERTY PIEZO_CODE)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE ${code} PkgConfig::check)
