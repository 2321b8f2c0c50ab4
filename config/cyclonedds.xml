<?xml version="1.0" encoding="UTF-8"?>
<!--
  Cyclone DDS for every process that sends or receives images. It names no interface and no peer, so
  it never widens or narrows discovery.
-->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <Internal>
      <!-- An image must fit the socket. Linux grants at most net.core.rmem_max; `min` would make
           a smaller grant an error. -->
      <SocketReceiveBufferSize max="32MiB"/>
      <!-- By default a writer stops to wait for acknowledgements within each image. -->
      <Watermarks>
        <WhcHigh>8MiB</WhcHigh>
        <WhcHighInit>8MiB</WhcHighInit>
      </Watermarks>
    </Internal>
  </Domain>
</CycloneDDS>
