currency: EUR
