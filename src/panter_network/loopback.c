// A library for LD_PRELOAD that ties each socket that a process binds to the loopback interface.
//
// Gazebo's discovery and Cyclone DDS listen on all interfaces, and neither has a setting for that.
// Another machine that names this one as its relay or peer could then reach the simulation.
// Outgoing connections, such as Gazebo's downloads of models, bind nothing and are not affected.

#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int descriptor, const struct sockaddr* address, socklen_t length) {
  if (address != NULL && (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
    if (setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") != 0) {
      perror("[ERROR] A socket stays open to the network. Closing it needs Linux 5.7");
    }
  }
  return (int)syscall(SYS_bind, descriptor, address, length);
}
