cmake_minimum_required(VERSION 3.20)
project(piezo VERSION 0.1.0 LANGUAGES C)

option(PIEZO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PIEZO_FAULTS "Build in the crash points that the fault tests use" ${PIEZO_SANITIZE})
option(PIEZO_FUZZ "Instrument for libFuzzer, which needs clang" OFF)
option(PIEZO_TESTS "Build the test programs" ON)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/targets.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libczmq libzmq)
# CMake reads an -isystem in libzmq's flags one way at first and another way from its cache, which
# would rebuild half the tree on the second configuration. It is for libzmq's own Kerberos headers.
set_target_properties(PkgConfig::zmq PROPERTIES INTERFACE_COMPILE_OPTIONS ""
                      INTERFACE_INCLUDE_DIRECTORIES "$CACHE{zmq_INCLUDE_DIRS}")
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent_core)
pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra libevent_openssl)

piezo_library(base common/base
              PkgConfig::jansson PkgConfig::yaml PkgConfig::openssl PkgConfig::event m)
piezo_library(settings common/settings base)
piezo_library(kube common/kube base PkgConfig::curl)
piezo_library(http common/http base PkgConfig::evhttp)
piezo_library(spark common/spark kube settings)
piezo_library(render common/render spark)
piezo_library(proto proto http settings PkgConfig::zmq)

# An executable links the libraries above and never another executable's code.
piezo_executable(piezo supervisor proto)
piezo_executable(piezo-watcher watcher proto spark)
piezo_executable(piezo-reconciler reconciler proto render)
piezo_executable(piezo-submitter submitter proto render)
piezo_executable(piezo-webhook webhook proto render)
piezo_executable(sparkctl sparkctl proto render)

include(cmake/packaging.cmake)

if(PIEZO_TESTS)
  add_subdirectory(tests)
endif()
