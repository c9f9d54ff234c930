cmake_minimum_required(VERSION 3.20)
project(piezo VERSION 0.1.0 LANGUAGES C)

option(PIEZO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PIEZO_FAULTS "Build in the crash points that the fault tests use" ${PIEZO_SANITIZE})
option(PIEZO_FUZZ "Instrument for libFuzzer, which needs clang" OFF)
option(PIEZO_TESTS "Build the test programs" ON)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libczmq libzmq)
# CMake reads an -isystem in libzmq's flags one way at first and another way from its cache, which
# would rebuild half the tree on the second configuration. It is for libzmq's own Kerberos headers.
set_target_properties(PkgConfig::zmq PROPERTIES INTERFACE_COMPILE_OPTIONS ""
                      INTERFACE_INCLUDE_DIRECTORIES "$CACHE{zmq_INCLUDE_DIRS}")
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent_core)
pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra libevent_openssl)
# Their flags also name the library that has all of libevent, which would load its code twice.
list(FILTER evhttp_LINK_LIBRARIES EXCLUDE REGEX "/libevent[.][^/]*$")
set_target_properties(PkgConfig::evhttp PROPERTIES
                      INTERFACE_LINK_LIBRARIES "${evhttp_LINK_LIBRARIES};PkgConfig::event")

# Each folder, with the folders and libraries that it may use. See cmake/targets.cmake.
piezo_folder(common/base
  PkgConfig::openssl PkgConfig::jansson m)
piezo_folder(common/json
  common/base PkgConfig::yaml)
piezo_folder(common/process
  common/base common/json PkgConfig::event Threads::Threads)
piezo_folder(common/settings
  common/base common/json)
piezo_folder(common/cron
  common/base)
piezo_folder(common/kube
  common/base common/json common/process PkgConfig::curl)
piezo_folder(common/http
  common/base common/json common/process PkgConfig::evhttp)

piezo_folder(spark/model
  common/base common/json common/kube)
piezo_folder(spark/conf
  common/base common/settings spark/model)
piezo_folder(spark/pod
  common/base common/json common/settings common/kube spark/model spark/conf)
piezo_embed(spark/pod spark/pod/job_python.py)
piezo_folder(spark/rules
  common/base common/json spark/model spark/conf PkgConfig::zlib)
piezo_folder(spark/validate
  common/base common/json common/settings common/kube spark/model spark/conf
  spark/pod)
piezo_folder(spark/dependents
  common/base common/settings common/kube spark/model spark/pod)
piezo_folder(spark/summary
  common/base common/json common/kube spark/model spark/dependents)
piezo_folder(spark/logs
  common/base common/json spark/model)
piezo_folder(spark/render
  common/base common/json common/settings common/kube spark/model spark/conf
  spark/pod spark/validate spark/dependents)
include(cmake/jar.cmake)

piezo_folder(proto
  common/base common/json common/process common/settings common/kube common/http PkgConfig::zmq)

piezo_folder(resources/common
  common/base common/json spark/model spark/validate spark/dependents
  spark/summary)
piezo_folder(resources/run
  common/base common/json common/kube spark/model spark/pod spark/rules spark/summary spark/logs
  resources/common)
piezo_folder(resources/application
  common/base common/kube spark/model spark/conf spark/pod spark/validate spark/dependents
  spark/rules spark/summary proto resources/common resources/run)
piezo_folder(resources/schedule
  common/base common/json common/settings common/cron spark/model spark/conf spark/validate
  spark/rules spark/summary resources/common)
piezo_folder(resources/connect
  common/base common/json common/kube spark/model spark/conf spark/pod
  common/settings spark/rules spark/validate spark/summary resources/common resources/run)
piezo_folder(resources/policy
  common/base common/settings spark/model spark/conf spark/pod
  spark/rules spark/validate spark/summary resources/common resources/run)
piezo_folder(resources
  common/base common/json common/kube common/settings spark/model spark/validate resources/common resources/application resources/schedule
  resources/connect resources/policy)

# None of the operator's executables uses another's code.
piezo_executable(piezo supervisor
  common/base common/process common/settings common/http proto)
piezo_executable(piezo-watcher watcher
  common/base common/process common/settings common/kube common/http spark/model
  spark/dependents spark/summary proto resources)
piezo_executable(piezo-submitter submitter
  common/base common/process common/settings common/kube spark/model spark/summary
  spark/render proto)

piezo_folder(reconciler/cache
  common/base common/json common/process common/kube spark/model
  spark/dependents spark/summary proto
  resources/common resources)
piezo_folder(reconciler/queue
  common/base common/process spark/conf reconciler/cache)
piezo_folder(reconciler/apply
  common/base common/process common/kube common/http spark/model spark/dependents spark/summary
  resources/policy resources reconciler/cache reconciler/queue)
piezo_folder(reconciler/submit
  common/base common/json common/process common/settings spark/model spark/conf spark/rules
  spark/render proto resources/run reconciler/cache reconciler/apply)
piezo_folder(reconciler/history
  common/base common/json common/process common/kube common/http spark/model spark/summary
  spark/logs resources/run resources reconciler/cache reconciler/apply)
piezo_folder(reconciler/admission
  common/base common/process common/kube common/http spark/model spark/conf spark/rules spark/dependents
  spark/summary spark/render resources/common resources/policy reconciler/cache reconciler/apply
  reconciler/submit reconciler/history)
piezo_folder(reconciler/telemetry
  common/base common/http proto reconciler/cache reconciler/apply reconciler/submit)
piezo_executable(piezo-reconciler reconciler
  common/base common/process common/settings common/kube spark/model spark/summary
  spark/conf proto reconciler/cache reconciler/apply reconciler/submit reconciler/admission
  reconciler/history reconciler/telemetry)

piezo_folder(webhook/admission
  common/base common/json common/process common/settings common/kube common/http spark/model
  spark/conf spark/pod spark/rules spark/summary spark/validate proto resources/common
  resources/policy resources)
piezo_folder(webhook/certs
  common/base common/json common/process common/settings common/kube common/http webhook/admission)
piezo_executable(piezo-webhook webhook
  common/base common/process common/http proto webhook/admission webhook/certs)

# What sparkctl and the console share. It uses no terminal and no HTTP server.
piezo_folder(client/api
  common/base common/json common/process common/kube spark/model spark/summary)
piezo_folder(client/manifest
  common/base common/json spark/model spark/conf resources/policy resources)
piezo_folder(client/policies
  common/base common/json spark/model spark/conf spark/rules spark/summary resources/policy resources
  client/api client/manifest)
piezo_folder(client/history
  common/base common/json spark/model spark/summary resources/run resources/connect
  resources/schedule client/api)
piezo_folder(client/insight
  common/base common/json common/kube spark/model spark/conf resources/schedule client/api
  client/history)
piezo_folder(client/explain
  common/base common/json common/settings common/cron common/kube spark/model spark/conf
  spark/dependents spark/logs spark/summary resources/run resources/schedule client/api client/policies
  client/history client/insight)
piezo_folder(client/kinds
  common/base spark/model resources/schedule resources/connect client/api client/policies
  client/history client/explain)

piezo_folder(console/http
  common/base common/process common/kube common/http client/api)
piezo_folder(console/sparkui
  common/base common/json common/process common/http spark/model resources/application client/api
  client/history console/http)
piezo_folder(console/api
  common/base common/json common/process common/kube spark/model spark/summary resources/policy
  resources client/api client/manifest client/policies client/history client/insight client/kinds
  console/http console/sparkui)
piezo_folder(console/server
  common/process common/http client/kinds console/http console/api console/sparkui)
include(cmake/page.cmake)
piezo_executable(piezo-console console
  common/base common/settings console/server)

piezo_folder(sparkctl/lib
  common/base common/json common/process common/settings common/kube spark/model spark/summary
  spark/rules proto resources/policy resources client/api client/manifest client/policies client/history
  client/insight client/kinds)
piezo_folder(sparkctl/launch
  common/base common/json common/kube common/cron spark/model spark/conf spark/rules
  common/settings spark/pod spark/summary resources/schedule resources/connect resources client/api client/manifest client/policies
  client/kinds sparkctl/lib PkgConfig::zip)
piezo_embed(sparkctl/launch sparkctl/launch/run_sql.py)
piezo_embed(sparkctl/launch sparkctl/launch/run_project.py)
# `sparkctl ui` alone may use the console.
piezo_folder(sparkctl/ui
  common/base common/process common/kube sparkctl/lib console/server)
piezo_folder(sparkctl/commands
  common/base common/cron common/process common/kube spark/model spark/dependents
  spark/summary spark/render proto resources/application resources/schedule
  spark/conf spark/rules resources/connect resources/policy resources client/api client/manifest
  client/policies client/history client/insight client/explain client/kinds sparkctl/lib
  sparkctl/launch sparkctl/ui)
piezo_executable(sparkctl sparkctl
  common/base sparkctl/commands)

include(cmake/packaging.cmake)

if(PIEZO_TESTS)
  add_subdirectory(tests)
endif()
