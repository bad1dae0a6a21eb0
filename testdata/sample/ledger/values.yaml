currency: EUR
tag: "1.27"
