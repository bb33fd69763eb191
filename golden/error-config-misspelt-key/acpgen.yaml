out: api
unstabel: true
