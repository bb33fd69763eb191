extras: [websocket]
