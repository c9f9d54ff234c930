# What `cmake --install` puts beside the executables, and the Debian package that `cpack` makes.

# A second name for an installed executable.
function(piezo_install_alias alias target)
  set(link ${PROJECT_BINARY_DIR}/aliases/${alias})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/aliases)
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
  install(FILES ${link} TYPE BIN)
endfunction()

piezo_install_alias(spark-operator piezo)
piezo_install_alias(kubectl-spark sparkctl)

# Under one folder, since the chart and the Kustomize base reach the CRDs by relative paths.
install(DIRECTORY deploy/ DESTINATION ${CMAKE_INSTALL_DATADIR}/piezo
        PATTERN "Dockerfile*" EXCLUDE PATTERN image EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Piezo project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Kubernetes operator for Apache Spark")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The operator, sparkctl, the CRDs and the Helm chart.")
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
