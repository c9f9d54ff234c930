#include "common/http/tls.h"

#include "common/base/text.h"

SSL_CTX *tls_context_new(const char *min_version, const json_t *ciphers, err_t *err)
{
    AUTO(buf) names = {0};
    JX_EACH(item, ciphers) {
        const char *name = OPENSSL_cipher_name(json_string_value(item));
        if (str_eq(name, "(NONE)")) {
            err_set(err, ERR_INVALID, "the cipher suite \"%s\" is not known; use its IANA name",
                    json_string_value(item));
            return NULL;
        }
        /* As in Go, the suites of TLS 1.3 are always on. OpenSSL's names for them start so. */
        if (!str_starts(name, "TLS_"))
            buf_printf(&names, "%s:", name);
    }
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || (names.size && !SSL_CTX_set_cipher_list(context, names.data))) {
        SSL_CTX_free(context);
        err_set(err, ERR_INVALID, "OpenSSL offers none of the cipher suites given");
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, str_eq(min_version, "VersionTLS13") ? TLS1_3_VERSION
                                                                               : TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    return context;
}

bool tls_self_sign(SSL_CTX *context, err_t *err)
{
    EVP_PKEY *key = EVP_RSA_gen(2048);
    X509 *certificate = X509_new();
    X509_NAME *name = certificate ? X509_get_subject_name(certificate) : NULL;
    bool made = key && name &&
                X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                           (const unsigned char *)"localhost", -1, -1, 0) &&
                X509_set_issuer_name(certificate, name) &&
                ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), -3600) &&
                X509_time_adj_ex(X509_getm_notAfter(certificate), 3650, 0, NULL) &&
                X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
                SSL_CTX_use_certificate(context, certificate) &&
                SSL_CTX_use_PrivateKey(context, key);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return made || err_set(err, ERR_SYSTEM, "OpenSSL could not make a certificate");
}
