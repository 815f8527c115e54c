// The firmware's end of the request and the reply.
#pragma once

#include "common/console.h"
#include "runner/protocol.h"

namespace tarn::board {

class Link {
 public:
  Link() {
    if (request_ < 0) fail("there is no request: the tarn command starts this firmware");
    reply_ = open_to_write(kReplyFile);
  }

  void receive(void* to, size_t bytes) const {
    if (!read(request_, to, bytes)) fail("cannot read the request");
  }

  void send(const void* from, size_t bytes) const {
    if (!write(reply_, from, bytes)) fail("cannot write the reply");
  }

 private:
  int request_ = open_to_read(kRequestFile);
  int reply_ = -1;
};

}  // namespace tarn::board
