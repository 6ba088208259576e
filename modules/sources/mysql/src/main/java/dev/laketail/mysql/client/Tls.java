package dev.laketail.mysql.client;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.UrlSyntax.Address;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Encrypts connections. They share one context, so that later ones resume its TLS session. */
final class Tls {
  enum Mode {
    DISABLED,
    PREFERRED,
    REQUIRED,
    VERIFY_CA,
    VERIFY_IDENTITY
  }

  private final Mode mode;
  private final @Nullable String authorityFile;
  private final @Nullable String certificateFile;
  private final @Nullable String keyFile;
  private @Nullable SSLContext context;

  Tls(
      Mode mode,
      @Nullable String authorityFile,
      @Nullable String certificateFile,
      @Nullable String keyFile) {
    if ((certificateFile == null) != (keyFile == null)) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "The source has only one of ssl-cert and ssl-key. Give both.");
    }
    this.mode = mode;
    this.authorityFile = authorityFile;
    this.certificateFile = certificateFile;
    this.keyFile = keyFile;
  }

  Mode mode() {
    return mode;
  }

  SSLSocket encrypt(Socket plain, Address address) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context().getSocketFactory().createSocket(plain, address.host(), address.port(), true);
    if (mode == Mode.VERIFY_IDENTITY) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    socket.startHandshake();
    return socket;
  }

  /** Reads the files on the first call. */
  synchronized SSLContext context() throws IOException {
    if (context == null) {
      try {
        SSLContext fresh = SSLContext.getInstance("TLS");
        fresh.init(keys(), trust(), null);
        context = fresh;
      } catch (GeneralSecurityException e) {
        throw new IOException(e.getMessage(), e);
      }
    }
    return context;
  }

  private KeyManager[] keys() throws GeneralSecurityException, IOException {
    if (certificateFile == null || keyFile == null) {
      return new KeyManager[0];
    }
    List<Certificate> chain = Pem.certificates("ssl-cert", certificateFile);
    char[] noPassword = {};
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "client",
        Pem.key(keyFile, chain.get(0).getPublicKey().getAlgorithm()),
        noPassword,
        chain.toArray(Certificate[]::new));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, noPassword);
    return factory.getKeyManagers();
  }

  private TrustManager[] trust() throws GeneralSecurityException, IOException {
    if (mode == Mode.PREFERRED || mode == Mode.REQUIRED) {
      return new TrustManager[] {new AnyServer()};
    }
    KeyStore store = null;
    if (authorityFile != null) {
      store = emptyStore();
      for (Certificate authority : Pem.certificates("ssl-ca", authorityFile)) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }

  /** As in MySQL's own client, the modes preferred and required encrypt without verifying. */
  private static final class AnyServer implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
